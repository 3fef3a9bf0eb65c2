"""What the node table says of a page's layout: its visible text, lines and lists."""
