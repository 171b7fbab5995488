"""The records table."""

from django.db import models


class Record(models.Model):
    id = models.IntegerField(primary_key=True)
    code = models.CharField(max_length=12)
    name = models.CharField(max_length=64)
    city = models.CharField(max_length=64)
    quantity = models.IntegerField()

    class Meta:
        db_table = "records"
        managed = False
