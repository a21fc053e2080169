"""Problems to solve, and feedback on the answers."""
