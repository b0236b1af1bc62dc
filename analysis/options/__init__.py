"""Every option, declared once, and the loader that makes a game of them."""
