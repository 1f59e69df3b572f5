"""Lists, reasons and guest profiles."""
