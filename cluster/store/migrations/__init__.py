"""All that is known of earlier formats of a directory."""
