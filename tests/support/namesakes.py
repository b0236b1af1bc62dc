"""A researcher's folder, with files that are named as simctl's packages and libraries are."""

PACKAGES = "analysis", "cluster", "sim"
SHAPES = "file", "package", "folder"


def folder_with(folder, shapes):
    """Each script leaves a mark there if it is run, from wherever it has been copied to."""
    folder.mkdir(exist_ok=True)
    for name, shape in shapes.items():
        script = f"open({str(folder / f'{name}.ran')!r}, 'w').close()\n"
        if shape == "file":
            (folder / f"{name}.py").write_text(script)
        else:
            (folder / name).mkdir()
        if shape == "package":
            (folder / name / "__init__.py").write_text(script)
    return folder


def have_run(folder):
    return sorted(path.stem for path in folder.glob("*.ran"))
