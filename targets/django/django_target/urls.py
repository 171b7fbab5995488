"""The routes. Django's own `int` would answer 404 to a malformed number, where they say 400."""

from django.urls import path

from . import views

urlpatterns = [
    path("health", views.health),
    path("page", views.page),
    path("json", views.greeting),
    path("records/<text>", views.record),
    path("table/<text>", views.table),
    path("fibonacci/<text>", views.term),
]
handler400 = views.refuse
