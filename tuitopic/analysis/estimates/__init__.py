"""Every share and difference is estimated here, under the weights and clusters of the corpus."""
