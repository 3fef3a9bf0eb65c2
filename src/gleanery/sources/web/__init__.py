"""Pages from the network. Only `settings`, `urls` and `block_pages` load without the HTTP libraries."""
