"""Programs that do like work with other libraries."""
