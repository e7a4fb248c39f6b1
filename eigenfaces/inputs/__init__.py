"""What users hand us: photos, folders, lists and spreadsheets."""
