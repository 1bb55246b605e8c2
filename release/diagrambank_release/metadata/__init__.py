"""What is known of a paper and its licence, and the rules that read it from text."""
