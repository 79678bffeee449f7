"""FewShotClassifier against the paper's columns at every k, from the committed reference."""

from mixboost.analysis.significance import signed_rank
from mixboost.analysis.summary import best
from mixboost.methods import registry
from mixboost.paper.study import ALL_K, PAPER_CLASSIFIERS
from mixboost.paper.tables import ALT, MIXBOOST, SWIM
from mixboost.runs.reference import reference_scores

if __name__ == "__main__":
    scores = reference_scores()
    papers = scores[scores["classifier"].isin(PAPER_CLASSIFIERS)]
    print("| k | few-shot | its ROC-AUC | SWIM | ALT | MixBoost |\n|---|---|---|---|---|---|")
    for k in ALL_K:
        ours, auc = (best(scores, ["few-shot"], k, m)["mean"] for m in ("g_mean", "roc_auc"))
        rivals = [best(papers, column.methods, k)["mean"] for column in (SWIM, ALT, MIXBOOST)]
        cells = [f"{r.mean():.3f} (P = {signed_rank(r, ours).right:.3f})" for r in rivals]
        print(f"| {k} | {ours.mean():.3f} | {auc.mean():.3f} | {' | '.join(cells)} |")

    print("\n| Control, k = 4 | g-mean | P(few-shot better) |\n|---|---|---|")
    ours = best(scores, ["few-shot"], 4)["mean"]
    for control in registry.CONTROLS:
        rival = best(scores, [control], 4)["mean"]
        print(f"| {control} | {rival.mean():.3f} | {signed_rank(rival, ours).right:.3f} |")
