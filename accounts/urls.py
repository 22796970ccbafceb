from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts import people_views, token_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/forgot/", views.forgot_password, name="forgot-password"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.change_password, name="change-password"),
    path("invite/<slug:token>/", views.invitation, name="invitation"),
    path("people/", people_views.people, name="people"),
    path("people/<int:person_id>/link/", people_views.new_link, name="new-link"),
    path("people/<int:person_id>/revoke/", people_views.revoke, name="revoke-links"),
    path("people/<int:person_id>/experience/", people_views.experience, name="experience"),
    path("people/<int:person_id>/reactivate/", people_views.reactivate, name="reactivate"),
    path("people/<int:person_id>/unlock/", people_views.unlock, name="unlock-person"),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", token_views.revoke, name="revoke-token"),
]
