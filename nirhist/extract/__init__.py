"""From the text of Mesa's table files to entries."""
