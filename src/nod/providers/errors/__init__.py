"""A provider's error responses: how they are parsed, classified and explained."""
