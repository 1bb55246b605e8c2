import json
import time

import pytest

from diagrambank_release.metadata.attribution import is_reproduced

# Made up and labelled by a model.
BORROWED = """
Figure 4: The Krebs cycle (Wikimedia Commons, CC BY-SA 3.0).
FIG. 1. Level scheme of the ion. Taken from Ref. [23].
Figure 3 | Plate boundaries of the region, modified after Dewey and Bird (1970).
Fig. 7 Layout of the detector (image: CERN).
Figure 1: The U-Net architecture, as depicted in Ronneberger et al. (2015).
Figure 2: Stages of sleep. Illustration by Maria Keller.
Figure 6: The OSI stack, redrawn from Tanenbaum.
Figure 9. A wind turbine's nacelle. Photo: Siemens Gamesa.
Figure 2: The diagram is borrowed from the original paper.
Fig. 3. Synthesis route. Adapted with permission.[45] Copyright 2018, Wiley-VCH.
Figure 8: Value chain of the firm. Source: Porter (1985, p. 37).
Figure 1: Architecture of BERT (figure by Devlin et al., 2019).
Figure 11: The water cycle, courtesy NASA/JPL.
Fig. 4: Block diagram of the codec (from [9]).
Figure 3: Overview of the protocol. This figure originally appeared in Nakamura et al. (2021).
Figure 2.1: Layers of the retina. Picture obtained from www.eyeatlas.org.
Figure 5: The lifecycle of a pod, taken from the Kubernetes documentation.
Figure 1. Conceptual framework (adapted from Ajzen, 1991).
Figure 7: An LSTM cell. Image credit to Christopher Olah.
Fig. 5. (a) Our setup. (b) Band structure of graphene, reproduced from ref. 31.
Figure 4: The agent-environment loop, following Figure 3.1 in Sutton and Barto (2018).
Figure 2: Map of the study area. Map data ©2020 Google.
Figure 3: The five-stage pipeline. Used with permission of the publisher.
Figure 10: Cross-section of the dam (Source: US Bureau of Reclamation).
Figure 1: Taxonomy of attacks, adapted from Papernot et al.
Fig. 6. Signalling cascade. Modified from (14).
Figure 2: The Transformer. We reproduce this figure from Vaswani et al. (2017) for convenience.
Figure 12: Phases of mitosis. Reproduced under the terms of the CC BY 4.0 licence.
Figure 3: Software layers. Diagram retrieved from https://example.org/docs/layers.
Figure 4. The double diamond, after Design Council (2005).
Figure 1: Schematic of a fuel cell, based on an illustration in [17].
Figure 5: Our redrawing of Fig. 2 in Hale (2001).
Figure 2: Message flow of the handshake [adapted from RFC 8446].
Fig. 8. Gait cycle. Copyright © 2004 by the American Physical Therapy Association.
Figure 6: Encoder and decoder. Both panels are taken directly from Kingma & Welling (2014).
Figure 3: Trophic levels in a lake. Artwork: J. Lindgren.
Figure 1: The cortex, drawn by Ramón y Cajal (1899). Public domain.
Figure 7: A GPU's memory hierarchy. Slide from Stanford's CS149.
Figure 2: The spiral model. Adapted from Boehm.
Fig. 1. Reference architecture, as published in [3].
Figure 9: Vision transformer overview (original figure from Dosovitskiy et al.).
Figure 4: Stratigraphic column (simplified from Meier et al. 2004).
Figure 2: Mixture-of-experts layer. Credit: Shazeer et al.
Figure 5. Process of care. Republished with permission of Annual Reviews, Inc.
Figure 3: Dataflow in the accelerator. The figure is a modified version of the one in [8].
Figure 1: Levels of automation. Graphic via SAE International.
Figure 8: The hippocampal circuit; from Amaral and Witter, 1989.
Figure 2: The tokamak's coils. © ITER Organization.
Figure 6: CLIP's pretraining. Figure copied verbatim from the CLIP paper.
Fig. 3. Cell structure. Sources: [4], [9].
Figure 4: The pipeline of DreamFusion, cropped from their paper.
Figure 1: Kolb's cycle. Adapted from: Kolb DA. Experiential learning. Prentice Hall; 1984.
Figure 7: The two-stream hypothesis (Goodale and Milner, 1992, Fig. 1).
Figure 2: Network slicing, sourced from 3GPP TS 23.501.
Figure 5: Chain of custody. Image provided by the National Archives.
Figure 3: Left: a capsule (taken from Sabour et al., 2017). Right: ours.
Figure 10. Heat pump cycle. Reprinted, by permission, from Cengel and Boles.
Figure 2: A screenshot from the vendor's website showing the workflow.
Figure 3: The decoder. Taken from Okafor et al.
Overview of the method proposed by Lee et al. (2020); figure theirs.
The attention mechanism (image source: jalammar.github.io).
Network layout. Reproduced with minor changes from [5].
Diagram of the reactor, originally from Smith (1998).
The framework, as presented in [12].
The ResNet block, copied from He et al. [3].
Schematic of the apparatus [reproduced from Ref. 7].
A GAN. Picture from the Internet.
The bus topology. Figure: Wikipedia.
Left: VGG (from Simonyan and Zisserman, 2014). Right: ours.
Figure from Chen and Liu.
The hierarchy of needs, following Maslow (1943).
The model. This diagram was first published in Varga (2019).
The layers (cf. Fig. 2 of [3], redrawn here).
Training loop. Based on [8].
Sensor placement. Licensed under CC BY 4.0 by J. Doe.
The pipeline. Adaptation of a diagram by Wu et al. (2021).
Image: Okafor et al. (2017).
The detector. Copyright CERN.
The chip floorplan, by courtesy of Intel.
The planner (credit to [4]).
Data path. Replicated from Jouppi et al. (2017).
The tracker, lifted from the authors' original paper [6].
Cell cycle. Figure extracted from Alberts et al.
Workflow (according to Meyer 2004, modified).
Illustration of LoRA from Hu et al. (2021).
Figure 4. Memory cell. Reprint from [2].
Two-stage detector. The figure is taken, with small edits, from Ren et al. (2015).
Hardware stack. Source [9].
Adapted from Okafor et al. (2017), the figure shows both towers.
The protocol stack (© 3GPP).
Receiver chain. Copyright (c) 2016, IEEE.
The U-Net. Original by Ronneberger et al.
Attention heads, as in Figure 2 of Vaswani et al.
Power grid layers. Source - NIST.
Three tiers, reproduced by kind permission of the Royal Society.
Parts of this figure were drawn using pictures from Servier Medical Art.
Architecture of AlexNet. Image reproduced from Krizhevsky et al.
Encoder design [Source: 14].
Figure 2: The variational autoencoder. Diagram adapted from Doersch (2016).
Figure 1. Glycolysis (reproduced from Berg et al., 2002).
Fig. 3: The switch fabric, taken from [11].
Figure 5: From Haddad and Ruiz (2019): the two phases of training.
Figure 4: Slot attention. Source: [23].
Figure 6. Organisational chart. Source: Annual Report 2019.
Figure 2: The world model, as drawn in Ha & Schmidhuber (2018).
Fig. 1. Optical path. Image courtesy of Zeiss.
Figure 3: Diffusion process. Figure credit: Ho et al.
Figure 7: The cache hierarchy, modified from Figure 1 of Smith [4].
Figure 2: Message passing. The illustration is from Gilmer et al., 2017.
Figure 1: A neuron (picture taken from Wikipedia).
Figure 9. Rock cycle. © The Geological Society.
Figure 3: The sampler; adapted from Neal (2011), Fig. 5.
Figure 4: The overall framework [5]. Reprinted with permission.
Figure 2: Perceiver IO, borrowed from Jaegle et al.
Figure 8: Our earlier system, reproduced from our previous work [2].
Figure 1: Tree search. (Figure modified from Silver et al.)
Figure 5: A transmon circuit. Redrawn after Koch et al. 2007.
Figure 2: The retriever and reader. Image from the DPR repository.
Figure 3: The lifecycle, as given in Fig. 4 of ISO 26262.
Figure 6: Routing. Directly copied from [9].
Figure 1: Three kinds of fusion. Original image by Baltrusaitis et al.
Figure 4: The hand model (c) Springer 2015.
Figure 2: Speculative decoding. We took this diagram from Leviathan et al. (2023).
""".strip().splitlines()

OWN = """
Figure 1: Overview. Patches are taken from the input image and embedded.
Figure 2: Accuracy of our model. Baseline numbers are taken from Chen et al. (2020).
Fig. 3. Blood samples were taken from 24 patients after treatment.
Figure 4: The encoder is adapted from ViT [12], and the decoder is new.
Figure 5: Packets travel from Alice to Bob through two relays.
Figure 6: Two light sources: a laser and a lamp.
Figure 1: The attacker obtains a token with permission to read the bucket.
Figure 2: Example images from ImageNet and their saliency maps.
Figure 3: Our framework for detecting copyright infringement in generated text.
Figure 7: Flow of participants. Source: authors' own elaboration.
Figure 8: Loss after 100 epochs of training.
Figure 2: The loss, borrowed from Hinton et al. (2015), is applied to both heads.
Figure 4: Same as Figure 2 of the main text, for the larger model.
Figure 1: From Text to Video: the three stages of our system.
Figure 9: The artefact is reproduced by the simulation at all three speeds.
Figure 3: Credit card transactions flow from the merchant to the issuing bank.
Figure 5: Hyperparameters are adopted from [21].
Fig. 2. Tissue extracted from Wistar rats is fixed and stained.
Figure 6: The generator maps an image from Domain A to Domain B.
Figure 1: Following Ho et al. (2020), we add noise in T steps.
Figure 10: Emissions by sector. Data from Eurostat (2021).
Figure 2: Source: a sentence in French. Target: its translation.
Figure 3: A block inspired by ResNet (He et al., 2016).
Figure 4: Results reproduced with three random seeds.
Figure 7: (a) Input, (b) mask, (c) 2000 iterations later.
Figure 1: Knowledge is distilled from GPT-4 (OpenAI, 2023) into a small student.
Figure 5: Detail of Figure 3 in Section 4.
Figure 2: Photographs taken from a UAV at 50 m are stitched into a map.
Figure 8: The robot yields to pedestrians as a courtesy.
Figure 3: Architecture of the proposed network. The backbone is ResNet-50 [14].
Figure 6: Evolution of the index from 1990 to 2020.
Figure 4: Gradients are copied from Layer 3 to Layer 2.
Figure 1: Sentences sampled from the Penn Treebank (Marcus et al., 1993) are parsed twice.
Figure 9: The light curve, with the model of Arnett (1982) as a dashed line.
Figure 2: Our method differs from Lee et al. (2019) in sharing the encoder.
Figure 5: The image is modified by the editor and then scored.
Figure 3: Results for the benchmark from Hendrycks et al. (2021).
Figure 7: Input image: a cat. Output: its depth map.
Figure 1: The model retrieves passages from Wikipedia and reads them.
Figure 4: Spectra before and after Gaussian smoothing.
Figure 6: Each image from COCO [22] is paired with five captions.
Figure 2: Cohort selection. Records were obtained from MIMIC-III [18].
Figure 8: The scene is redrawn after each user action.
Figure 3: Embeddings from [5] and [6] are concatenated.
Figure 10: The control loop. The plant's parameters come from Åström and Murray (2008).
Figure 1: A transistor. Source: S, drain: D, gate: G.
Figure 5: Starting from Kim et al. (2018), we add two gates.
Figure 2: Illustration of the bound from Theorem 2.
Figure 4: Compared with the results in Table 2 of [7], ours converge sooner.
Figure 9: The app asks for location permission. With permission, it uploads a trace.
Figure 3: Prompts are sourced from ShareGPT and filtered by length.
Figure 7: The circuit is modified from Fig. 2 by adding a capacitor.
Figure 1: Images generated by Stable Diffusion from the same prompt.
Figure 6: Sampling sites. Photo by the authors.
Figure 2: After Step 1, the server aggregates the updates.
Figure 5: Error bars are derived from 2000 bootstrap samples.
Figure 8: © denotes concatenation and ⊕ addition.
Figure 4: We adopt the evaluation protocol from Radford et al. (2021).
Figure 3: Three data sources: Reddit, Twitter and news.
Figure 10: Distribution of licences (MIT, CC BY, GPL) over the repositories.
The tokenizer, taken from GPT-2, splits the text.
The backbone (adapted from [3]) produces features for the head.
Prompts adapted from Wei et al. (2022) are given to the model.
Accuracy on questions from Hendrycks et al. (2021).
Images from [4] are used as inputs.
Example frames (taken from KITTI).
Source: English. Target: German.
Transfer setting (source: MNIST).
Noise source: thermal.
After Adam (Kingma and Ba, 2015) converges, we prune.
From CNNs (LeCun et al., 1998) to Transformers.
Top: samples from our model. Bottom: samples from Ho et al. (2020).
Baseline results are reproduced from [14].
Our reproduction of the experiment in Lee et al. (2020).
Users share files with permission from the owner.
Access is granted by permission tokens.
Values range from [0, 1] to [0, 255].
Inputs are sampled uniformly, from [1, 10].
The map from X to Y commutes.
The diagram from Section 3, with the loss added.
Sketches from QuickDraw are encoded as strokes.
Charts from ChartQA and the model's answers.
Overview. Based on [5], we add a memory module.
Created with BioRender.com.
The figure shows the pipeline. Icons denote frozen modules.
Copyright Detection Pipeline.
Credit: how reward is assigned to each step.
Energy sources: Solar, Wind and Hydro.
The graph from Example 2.
Pretrained weights (from [7]) initialise the encoder.
(a) 2019 Data, (b) 2020 Data, (c) 2021 Data.
The signal is reproduced from its samples.
Our architecture, adapted from U-Net, has three levels.
Stimuli were adapted from Posner (1980).
The mask, obtained from SAM [12], selects the object.
We modify the block from He et al. (2016) by adding a gate.
Depth maps from Ranftl et al. (2021) guide the generator.
Documents under a Creative Commons licence are kept.
Latency after Raft [9] elects a leader.
Each worker's image is copied from Docker Hub.
Figure 2: Our pipeline. The detector is taken from Carion et al. (2020).
Figure 1: Weights copied from the teacher [3] stay frozen.
Fig. 3: Cells were derived from HeLa and imaged after 24 h.
Figure 5: From RGB-D Input to Grasp.
Figure 4: The source encoder and the target encoder share weights.
Figure 6: Questions adapted from MMLU, with answers.
Figure 2: We extend the model of [4] with a second head.
Figure 1: The user grants permission, and the app proceeds.
Figure 3: Clips taken from YouTube are cut into shots.
Figure 7: Our variant (right) and the original Transformer (left) of Vaswani et al.
Figure 2: The picture from Camera 2 is warped to the first view.
Figure 1: The layer, modified from LoRA (Hu et al., 2021), has two branches.
Figure 9: Throughput. Numbers for TPU are from Jouppi et al. (2017).
Figure 3: Source: clean speech; mixture: speech with noise.
Figure 4: Annotations from Lin et al. (2014) supervise the mask head.
Figure 2: Copyrighted text is removed by the filter.
Figure 8: Images are taken from the CelebA dataset [19].
Figure 1: Overview of our method, inspired by Schick et al. (2023).
Figure 5: The credits flow back to the sender.
Figure 2: An image is generated by DALL-E and captioned by BLIP.
Figure 3: The schematic from Fig. 1, after simplification.
Figure 6: Stage two reuses the encoder from Stage 1.
Figure 1: Text extracted from PDFs (via GROBID) is indexed.
Figure 4: The reward model, trained on data from Bai et al. (2022), scores each reply.
Figure 2: Example dialogue, taken from MultiWOZ.
""".strip().splitlines()

# The rule gets these wrong. Any other caption that it gets wrong is a regression.
MISREAD = {
    "Overview of the method proposed by Lee et al. (2020); figure theirs.",
    "The framework, as presented in [12].",
    "The hierarchy of needs, following Maslow (1943).",
    "Transfer setting (source: MNIST).",
    "Inputs are sampled uniformly, from [1, 10].",
    "Figure 3: Source: clean speech; mixture: speech with noise.",
}


def test_the_picture_is_credited():
    assert {caption for caption in BORROWED if not is_reproduced(caption)} <= MISREAD


def test_only_something_in_the_picture_is_credited():
    assert set(filter(is_reproduced, OWN)) <= MISREAD


@pytest.mark.parametrize("label", ["", "Figure 3: ", "Fig. 2.1 ", "FIG. IV. ", "Extended Data Fig. 1 | "])
def test_a_label_changes_nothing(label):
    assert is_reproduced(label + "From İnan et al.\n(2017).")
    assert is_reproduced(label + "Figure 2 from Lee et al. (2017), in part.")
    assert not is_reproduced(label + "From Words to Pictures.")


def test_the_benchmarks_captions(shared):
    cases = [json.loads(line) for line in (shared / "bench" / "captions.jsonl").read_text().splitlines()]
    assert [case for case in cases if is_reproduced(case["caption"]) != case["borrowed"]] == []


@pytest.mark.parametrize(
    "piece", ["x from Aa, Bb and ", "source: target: ", "fig 1 of ", "from [1,", "A", "("]
)
def test_a_huge_caption_is_read_quickly(piece):
    start = time.process_time()
    assert not is_reproduced(piece * (50_000 // len(piece)))
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("caption", "credits"),
    [
        ("Abbildung 2: Aufbau des Systems. Quelle: Meier 2019.", True),
        ("Abbildung 2: Aufbau des Systems. Quelle: eigene Darstellung.", False),
        ("Abb. 2: Das Modell. Quelle: eigene Darstellung in Anlehnung an Meier (2019)", True),
        ("Abb. 2: Das Modell (nach [4]).", True),
        ("Abb. 2: Der Fehler nach 20 Schritten, mit Daten aus [4].", False),
        ("Figure 2 : Architecture, d’après Martin et al.", True),
        ("Figura 2. Arquitectura. Fuente: elaboración propia.", False),
        ("Figura 2. Arquitetura. Fonte: Silva (2020).", True),
        ("图2 系统结构。资料来源：国家统计局", True),
        ("图2 系统结构。来源：作者自绘", False),
        ("图2 系统结构改编自文献[3]", True),
        ("图2 误差的来源与传播", False),
    ],
)
def test_credits_in_other_languages(caption, credits):
    assert is_reproduced(caption) == credits
