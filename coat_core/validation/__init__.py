"""Score a measure and its vote on rows that neither fitted nor chose them. All of this is ours."""
