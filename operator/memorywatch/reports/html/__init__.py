"""The report as one HTML file that works offline. Only `page` needs the html extra."""
