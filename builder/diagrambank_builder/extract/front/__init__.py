"""What a paper prints about itself."""
