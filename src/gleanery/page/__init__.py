"""The one view of a page: its elements, and their text, attributes, labels and table cells as a reader takes them."""
