"""The elements and attributes that a cleaned page or drawing may keep. All else goes."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HTML_TAGS = _words("""
    a abbr acronym address article aside audio b bdi bdo big blockquote br button canvas caption
    center cite code col colgroup data dd del details dfn dialog div dl dt em fieldset figcaption
    figure font footer form h1 h2 h3 h4 h5 h6 header hgroup hr i img input ins kbd label legend li
    main mark menu meter nav nobr ol optgroup option output p picture pre progress q rp rt ruby s
    samp search section select small span strike strong sub summary sup table tbody td textarea
    tfoot th thead time tr tt u ul var video wbr
""")
MATH_TAGS = _words("""
    annotation math merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover semantics
""")
SVG_TAGS = _words("""
    a animate animateMotion animateTransform circle clipPath defs desc ellipse feBlend
    feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting
    feDisplacementMap feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR
    feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
    feSpecularLighting feSpotLight feTile feTurbulence filter foreignObject g image line
    linearGradient marker mask mpath path pattern polygon polyline radialGradient rect set stop
    svg switch symbol text textPath title tspan use view
""")
PLAYERS_AND_FRAMES = _words("applet audio embed frame iframe object video")

CSS_ATTRIBUTES = _words("""
    by clip-path fill filter from marker marker-end marker-mid marker-start mask stroke style to
    values
""")
ADDRESS_ATTRIBUTES = _words("background href poster src")
_PLAIN_ATTRIBUTES = _words("""
    abbr align alink alt bgcolor border bordercolor cellpadding cellspacing checked class clear
    color cols colspan controls datetime dir disabled face for frame headers height hidden high
    hspace id label lang link low max min multiple name noshade nowrap open optimum placeholder
    popover popovertarget readonly required reversed role rows rowspan rules scope selected size
    span start step tabindex text title type valign value vlink vspace width wrap

    accent columnalign display displaystyle fence linethickness lspace mathvariant rspace
    scriptlevel separator stretchy

    accumulate additive alignment-baseline amplitude attributeName azimuth baseFrequency
    baseline-shift begin bias calcMode clip-rule clipPathUnits color-interpolation
    color-interpolation-filters cx cy d diffuseConstant direction divisor dominant-baseline dur dx
    dy edgeMode elevation end exponent fill-opacity fill-rule filterUnits flood-color flood-opacity
    font-family font-size font-size-adjust font-stretch font-style font-variant font-weight fr fx
    fy gradientTransform gradientUnits image-rendering in in2 intercept k1 k2 k3 k4 kernelMatrix
    keyPoints keySplines keyTimes lengthAdjust letter-spacing lighting-color limitingConeAngle
    markerHeight markerUnits markerWidth mask-type maskContentUnits maskUnits method mode
    numOctaves offset opacity operator order orient overflow paint-order path pathLength
    patternContentUnits patternTransform patternUnits pointer-events points pointsAtX pointsAtY
    pointsAtZ preserveAlpha preserveAspectRatio primitiveUnits r radius refX refY repeatCount
    repeatDur requiredExtensions requiredFeatures result rotate rx ry scale seed shape-rendering
    side slope space spacing specularConstant specularExponent spreadMethod startOffset
    stdDeviation stitchTiles stop-color stop-opacity stroke-dasharray stroke-dashoffset
    stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width surfaceScale
    systemLanguage tableValues targetX targetY text-anchor text-decoration text-rendering
    textLength transform transform-origin unicode-bidi vector-effect viewBox visibility
    word-spacing writing-mode x x1 x2 xChannelSelector y y1 y2 yChannelSelector z
""")
ATTRIBUTES = _PLAIN_ATTRIBUTES | CSS_ATTRIBUTES | ADDRESS_ATTRIBUTES
ATTRIBUTE_PREFIXES = ("data-", "aria-")
ANIMATED_ATTRIBUTES = _PLAIN_ATTRIBUTES | {"fill", "stroke"}
