"""Text to one document: files are read, their sheets and variants merged, and their effects parsed."""
