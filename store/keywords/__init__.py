"""The keyword index, and the analyser that turns text into its tokens."""
