"""Read result files that were written elsewhere, a block at a time, into digests."""
