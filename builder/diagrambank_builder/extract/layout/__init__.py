"""Tell a page's figures from its prose, tables and furniture."""
