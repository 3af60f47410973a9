"""What a seat sees and knows: views, histories and samples."""
