"""What the pages share: frame, theme, canvas, charts and cards."""
