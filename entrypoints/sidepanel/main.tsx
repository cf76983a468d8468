import "../../components/ui/ui.css";
