"""Makes the bundled sample: six made-up papers and their papers.csv. Run `python -m scripts.sample`."""
