"""From files to rows and texts: reading, cleaning, finding words, and finding a row again."""
