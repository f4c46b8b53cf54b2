"""`tenspeed profile`: hardware counters from ncu, and timelines from nsys."""
