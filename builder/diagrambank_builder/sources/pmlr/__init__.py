"""The Proceedings of Machine Learning Research."""
