"""Does similarity between languages explain the scores? (Ploeger et al.)"""
