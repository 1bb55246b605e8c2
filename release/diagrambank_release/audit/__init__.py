"""Measure how often the cascade is right: draw a sample, label it blind, and report."""
