"""What every part shares: records, events, hashes, and what plugins are given to work with."""
