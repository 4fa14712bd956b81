"""Reading the text of pictures with a model that sees."""
