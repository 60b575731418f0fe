"""The command line: thin commands that call the workflows and print their results."""
