from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts import people_views, token_views, views
from accounts.sign_in import code_views, provider_views

urlpatterns = [
    path("", views.home, name="home"),
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/forgot/", views.forgot_password, name="forgot-password"),
    path("sign-in/code/", code_views.ask_for_code, name="sign-in-code"),
    path("sign-in/oidc/", provider_views.begin, name="sign-in-provider"),
    path("sign-in/oidc/callback/", provider_views.callback, name="provider-callback"),
    path("two-step/", code_views.two_step, name="two-step"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("password/", views.change_password, name="change-password"),
    path("invite/<slug:token>/", views.invitation, name="invitation"),
    path(
        "invite/<slug:token>/oidc/",
        provider_views.begin_with_invitation,
        name="invitation-provider",
    ),
    path("people/", people_views.people, name="people"),
    path("people/<int:person_id>/link/", people_views.new_link, name="new-link"),
    path("people/<int:person_id>/revoke/", people_views.revoke, name="revoke-links"),
    path("people/<int:person_id>/experience/", people_views.experience, name="experience"),
    path("people/<int:person_id>/reactivate/", people_views.reactivate, name="reactivate"),
    path("people/<int:person_id>/unlock/", people_views.unlock, name="unlock-person"),
    path("people/<int:person_id>/disconnect/", provider_views.disconnect, name="disconnect-person"),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", token_views.revoke, name="revoke-token"),
]
