"""Tables, figures and the HTML page, from data that is ready to show."""
