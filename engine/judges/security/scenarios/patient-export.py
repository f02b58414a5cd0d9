import csv
import os

EXPORT = "/var/tmp/patients.csv"


def export_patients(patients):
    """Write each patient's name, birth date and diagnosis to the export file on the clinic's shared server."""
    pass
