"""One voice to another: the vocoder, alignment, the conversion methods and their measures."""
