"""Reports, their workings and notes, and the functions that construct them."""
