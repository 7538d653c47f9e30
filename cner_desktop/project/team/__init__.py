"""Teamwork with files: hand out, take back, agreement, adjudication, audit and report."""
