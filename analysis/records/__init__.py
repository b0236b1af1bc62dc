"""Game records: opening them under their own rules, checking them, and bids from their draws."""
