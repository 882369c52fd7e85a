"""C tokens, macros and statements. Knows nothing of NIR."""
