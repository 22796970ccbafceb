from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts import views

urlpatterns = [
    path("", views.home, name="home"),
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("invite/<slug:token>/", views.invitation, name="invitation"),
    path("people/", views.people, name="people"),
    path("people/<int:person_id>/link/", views.new_link, name="new-link"),
]
