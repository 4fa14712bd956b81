"""The files that Tools > Export writes, in the format WXR."""
