"""What the commands do, as functions that return their results and print nothing."""
