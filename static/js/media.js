// Seeking and speed for audio and video. Players come and go, so the document does the listening.
(() => {
  const KEY_SECONDS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5 };

  const playerOf = (element) => element.closest(".media").querySelector(".media-player");

  // Media events do not bubble, but they can be captured.
  function on(type, selector, handle) {
    const listener = (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    };
    document.addEventListener(type, listener, true);
  }

  function showPosition(player) {
    const slider = player.closest(".media").querySelector(".media-waveform input");
    if (!slider) return;
    const seconds = Math.floor(player.currentTime);
    slider.value = player.currentTime;
    slider.setAttribute("aria-valuetext", `${Math.floor(seconds / 60)} min ${seconds % 60} s`);
    slider.parentElement.style.setProperty("--played", `${(100 * slider.value) / slider.max}%`);
  }

  function seek(player, seconds) {
    player.currentTime = Math.max(0, seconds);
    showPosition(player);
  }

  on("timeupdate", ".media-player", showPosition);
  on("input", ".media-waveform input", (slider) => seek(playerOf(slider), Number(slider.value)));
  on("click", ".media [data-seek]", (button) => seek(playerOf(button), Number(button.dataset.seek)));

  on("keydown", ".media-waveform input, .media-stage", (slider, event) => {
    if (slider !== event.target) return;
    const player = playerOf(slider);
    if (event.key in KEY_SECONDS) seek(player, player.currentTime + KEY_SECONDS[event.key]);
    else if (event.key === " ") player.paused ? player.play() : player.pause();
    else return;
    event.preventDefault();
  });

  on("change", ".media-speed select", (select) => {
    playerOf(select).playbackRate = Number(select.value);
  });
  on("ratechange", ".media-player", (player) => {
    player.closest(".media").querySelector(".media-speed select").value = player.playbackRate;
  });

  // A and B are compared by ear, so one stops when the other starts.
  on("play", ".media-player", (player) => {
    for (const other of document.querySelectorAll(".media-player")) {
      if (other !== player) other.pause();
    }
  });

  on("error", ".media-player", (player) => {
    if (player.error) player.closest(".media").querySelector(".media-failure").hidden = false;
  });
})();
