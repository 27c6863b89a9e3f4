"""Tables in; text, HTML and plots out."""
