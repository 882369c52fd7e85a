"""Git, the work tree and patches as trees of files. Knows nothing of NIR."""
