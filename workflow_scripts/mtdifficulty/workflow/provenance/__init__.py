"""What made each result, and so which jobs are up to date, whatever the files' times say."""
