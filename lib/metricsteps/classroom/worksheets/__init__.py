"""A different worksheet for each student, a key for the teacher, and the marking."""
