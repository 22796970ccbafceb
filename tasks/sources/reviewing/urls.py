from django.urls import include, path

from tasks.sources.reviewing.views import authors, board, reviewers, stages

_of_a_set = [
    path("", board.board_page, name="review-board"),
    path("reviews.csv", board.download, name="download-reviews"),
    path("target/", board.set_target, name="review-target"),
    path("<int:draft_id>/", board.history_page, name="review-history"),
    path("<int:draft_id>/release/", board.release, name="release-review"),
    path("stages/", stages.stages_page, name="review-stages"),
    path("stages/new/", stages.stage_page, name="new-stage"),
    path("stages/<int:number>/", stages.stage_page, name="stage"),
    path("stages/<int:number>/move/", stages.move, name="move-stage"),
    path("stages/<int:number>/remove/", stages.remove, name="remove-stage"),
]

urlpatterns = [
    path("write/<int:draft_id>/hand-in/", authors.hand_in, name="hand-in"),
    path("review/", reviewers.queue, name="review-queue"),
    path("review/take/<int:draft_id>/", reviewers.take, name="take-review"),
    path("review/<int:hold_id>/", reviewers.review, name="review"),
    path("review/<int:hold_id>/save/", reviewers.save, name="save-review"),
    path("review/<int:hold_id>/hand-back/", reviewers.hand_back, name="hand-back-review"),
    path("sets/<int:set_id>/review/", include(_of_a_set)),
]
